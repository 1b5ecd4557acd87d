typedef long cents;

struct parcel {
    double postage; // cfdb:match
    cents value; // cfdb:no-match
};
