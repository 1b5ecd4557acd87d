#include <chrono>
#include <ctime>

bool is_late(std::time_t due) {
    return time(nullptr) > due; // cfdb:match
}

bool is_late(std::chrono::system_clock::time_point due) {
    return std::chrono::system_clock::now() > due; // cfdb:match
}

bool is_late_at(std::time_t due, std::time_t now) {
    return std::difftime(now, due) > 0; // cfdb:no-match
}
