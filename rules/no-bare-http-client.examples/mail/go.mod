module adapters-mail
