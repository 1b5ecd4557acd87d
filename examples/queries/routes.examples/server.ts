import express from "express";

function requireAuth() {}
function logAuthor() {}
function prices() {}
function order() {}

const app = express();
app.get("port"); // cfdb:no-match
app.use(logAuthor);
app.get("/prices", logAuthor, prices); // cfdb:match(routes, unguarded-routes)
app.use(requireAuth);
app.post("/orders/:id", order); // cfdb:match(routes)
