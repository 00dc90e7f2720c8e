// An ASP.NET Core server on loopback, and a few clients that keep it busy until its input ends.
using System;
using System.Linq;
using System.Net.Http;
using System.Net.Http.Json;
using System.Text.RegularExpressions;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Http;
using Microsoft.Extensions.Logging;

const int Clients = 3;

var builder = WebApplication.CreateSlimBuilder();
builder.Logging.ClearProviders();
var app = builder.Build();
app.Urls.Add("http://127.0.0.1:0");
app.MapPost("/orders/{id:int}", (int id, Order order) =>
{
    if (id % 16 == 0)
        throw new InvalidOperationException("out of stock");
    return Results.Json(order.Items.Where(item => Regex.IsMatch(item, @"\d+7$")).OrderBy(item => item));
});
await app.StartAsync();

var client = new HttpClient(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = new Uri(app.Urls.First()) };
var sample = new Order(Enumerable.Range(0, 200).Select(number => $"item {number}").ToArray());
async Task<HttpResponseMessage> Post(int id) => await client.PostAsJsonAsync($"/orders/{id}", sample);
(await Post(1)).EnsureSuccessStatusCode();
for (int i = 0; i < Clients; i++)
    _ = Task.Run(async () =>
    {
        for (int id = 0; ; id++)
            (await Post(id)).Dispose();
    });
Probe.Stop();

record Order(string[] Items);
