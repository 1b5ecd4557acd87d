static class Till
{
    static int Price(this string item, int count = 1) => count;

    static void Sell()
    {
        Price(); // cfdb:match
        "tea".Price(); // cfdb:no-match
        Price("tea", 2); // cfdb:no-match
    }
}
