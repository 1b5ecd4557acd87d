using System.Threading;
using System.Threading.Tasks;

class Shop
{
    async Task Restock()
    {
        Thread.Sleep(100); // cfdb:match
        await Task.Delay(100); // cfdb:no-match
        await Task.Run(() => Thread.Sleep(100)); // cfdb:no-match
    }
}
