#include <stdlib.h>

const char *shop_host(void) {
    return getenv("HOST"); // cfdb:match
}

int shop_port(const char *setting) {
    return atoi(setting); // cfdb:no-match
}
