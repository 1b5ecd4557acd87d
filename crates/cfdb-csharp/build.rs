fn main() -> std::io::Result<()> {
    cfdb_stamp::write(std::io::stdout())
}
