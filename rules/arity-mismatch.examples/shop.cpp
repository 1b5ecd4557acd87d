int price(int cents, int discount = 0);

int price(int cents, int discount) { return cents - discount; }

void checkout() {
    price();  // cfdb:match
    price(1); // cfdb:no-match
}
