module domain-billing // cfdb:match

require adapters-mail v0.0.0
