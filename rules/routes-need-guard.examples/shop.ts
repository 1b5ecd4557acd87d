import express from "express";

const app = express();

function requireAuth() {}
function logRequest() {}
function checkSession() {}
function orders() {}
function refund() {
  checkSession();
}

app.get("/orders", logRequest, orders); // cfdb:match
app.post("/refund", refund); // cfdb:no-match
app.get("/health", orders); // cfdb:no-match
