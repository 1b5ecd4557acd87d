using System;

class Lease(DateTime end, TimeProvider clock)
{
    public bool HasEnded => DateTime.UtcNow > end; // cfdb:match

    public bool EndsSoon => clock.GetUtcNow().AddDays(7) > end; // cfdb:no-match
}
