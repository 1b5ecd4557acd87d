module domain-billing
