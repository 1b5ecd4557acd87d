package server

import _ "example.com/driver/postgres"
