NAME = "bank"
