class Till
{
    [System.Obsolete]
    void Open() { }

    void Open(int drawer) { }

    void Start()
    {
        Open(); // cfdb:match
        Open(1); // cfdb:no-match
    }
}
