import bank
