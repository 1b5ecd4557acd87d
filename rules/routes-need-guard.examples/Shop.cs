using Microsoft.AspNetCore.Builder;

var app = WebApplication.Create(args);
app.MapDelete("/baskets/{id}", (int id) => id); // cfdb:match
app.MapGroup("/admin").RequireAuthorization().MapGet("/baskets", () => 0); // cfdb:no-match
