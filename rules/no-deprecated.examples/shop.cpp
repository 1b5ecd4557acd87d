[[deprecated("use total")]] int sum();
int total();

int sum() { return total(); } // cfdb:no-match

int total() { return 0; }

int checkout() {
    return sum(); // cfdb:match
}
