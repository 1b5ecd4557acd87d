class Shop
{
    string Region() => System.Environment.GetEnvironmentVariable("REGION"); // cfdb:match

    string Break() => System.Environment.NewLine; // cfdb:no-match
}
