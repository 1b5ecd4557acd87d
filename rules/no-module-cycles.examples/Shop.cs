namespace Bills
{
    class Bill
    {
        Rates.Rate rate; // cfdb:match
    }
}

namespace Rates
{
    class Rate
    {
        Bills.Bill first;
    }
}
