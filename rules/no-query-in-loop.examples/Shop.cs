using Microsoft.EntityFrameworkCore;

class Crate
{
    public int Id { get; set; }
}

class Depot : DbContext
{
    public DbSet<Crate> Crates { get; set; }

    async Task Load(int[] ids)
    {
        foreach (var id in ids)
        {
            await Crates.FindAsync(id); // cfdb:match
        }
        await Crates.Where(crate => ids.Contains(crate.Id)).ToListAsync(); // cfdb:no-match
    }
}
