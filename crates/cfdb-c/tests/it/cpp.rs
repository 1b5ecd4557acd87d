//! What calls in C++ are bound to.

use cfdb_core::{EdgeLabel as E, Label as L};

use crate::support::check_calls;

#[test]
fn names_are_looked_up_through_scopes() {
    check_calls(
        r#"
//- a.hpp
namespace shop {
namespace core { struct Zone {}; long now(); long local(Zone); }
inline namespace v2 { void fresh(); }
struct Cart { void add(); struct Line; friend void show(Cart) {} };
}
//- a.cpp
#include "a.hpp"
using namespace shop;
struct Cart::Line { void sum() {} };
void Cart::add() { Line().sum(); } // #add // calls shop::Cart::Line::sum
namespace { void hidden() {} }
long now();
void early() { now(); } // calls now
namespace c = shop::core;
void f(Cart cart, c::Zone zone) {
    cart.add(); fresh(); hidden(); // calls #add, shop::v2::fresh, a.cpp:hidden
    local(zone); show(cart); // calls shop::core::local, shop::show
    { using c::now; now(); ::now(); } // calls shop::core::now, now
    absl::StrCat(1); // calls absl::StrCat?
    boost::asio::ip::socket socket; socket.close(); // calls boost::asio::ip::socket::close?
    boost::asio::read(socket); // calls boost::asio::read?
}
using namespace c;
namespace mock { long now(); namespace inner { using namespace shop::core; long g() { return now(); } } } // calls mock::now
namespace api { using namespace shop::core; long now(); }
long first(api::now()); // calls api::now
void h() noexcept(noexcept(c::now())); // calls shop::core::now
"#,
    );
}

#[test]
fn the_arguments_choose_among_overloads() {
    check_calls(
        r#"
//- a.cpp
#include <string>
struct Base {}; struct Derived : Base {};
struct Slice { Slice(const char *); }; // #slice
void put(int); // #int
void put(double); // #double
void put(const std::string &); // #string
void put(Base *); // #base
void put(int, Slice, int = 0); // #two
void take(const Base &); // #copy
void take(Base &&); // #move
template <class T> void take(T *); // #pointer
struct Box {
    int &at(); // #mutable
    int at() const; // #const
};
template <class T> typename std::enable_if<std::is_integral<T>::value>::type shown(T); // #whole
template <class T, std::enable_if_t<!std::is_integral_v<T>, int> = 0> void shown(T); // #real
void g() { shown(1); shown(1.5); } // calls #whole, #real
void f(Derived d, Box a, const Box &b, char c) {
    put(c); put(1.5f); put("x"); put(&d); // calls #int, #double, #string, #base
    put(1, "x"); // calls #two, #slice
    take(d); take(Base()); take(&c); // calls #copy, #move, #pointer
    a.at(); b.at(); // calls #mutable, #const
    put(UNKNOWN_VALUE); // calls #int #double #string #base
}
"#,
    );
}

#[test]
fn a_missing_header_may_have_the_overload_that_fits() {
    check_calls(
        "
//- util.hpp
int ReadFile(int); // #own
//- windows.cpp
#include <windows.h>
#include \"util.hpp\"
void f() { ReadFile(1); ReadFile(1, 2); } // calls #own, ReadFile?
//- stale.cpp
#include \"util.hpp\"
void g() { ReadFile(1, 2); } // calls #own
",
    );
}

#[test]
fn members_are_found_through_containers_pointers_and_templates() {
    check_calls(
        r#"
//- a.cpp
#include <map>
#include <memory>
#include <vector>
struct Item { void use(); }; // #use
template <class T> struct Ref { T *operator->(); T &get(); using Held = T; };
template <class T> struct Traits { static void name(); }; // #general
template <> struct Traits<Item> { static void name(); }; // #special
template <class T> T make(T);
auto deduced() { return Item(); }
void f(std::vector<std::unique_ptr<Item>> &all, std::map<int, Item> &map, Ref<Item> ref) {
    all[0]->use(); // calls #use
    for (auto &item : all) item->use(); // calls #use
    for (const auto &[key, item] : map) item.use(); // calls #use
    map.find(1)->second.use(); // calls std::map::find, #use
    ref->use(); // calls Ref::operator->, #use
    Ref<Item>::Held held; make(held).use(); // calls make, #use
    Traits<int>::name(); Traits<Item>::name(); // calls #general, #special
    deduced().use(); [] { return Item(); }().use(); // calls deduced, #use, -, #use
    std::string().c_str(); // calls std::basic_string::c_str
}
template <class T> void never(T value) { value.use(); } // calls ?
template <class T> void once(T value) { value.use(); } // calls #use?
template <class... A> void packed(A &&...a) { (std::forward<A>(a).use(), ...); } // calls std::forward, #use?
void g(std::vector<Item> all) {
    once(Item()); packed(Item());
    auto generic = [](auto item) { item.use(); }; // calls #use?
    generic(Item());
    std::for_each(all.begin(), all.end(),
        [](const auto &item) { item.use(); }); // calls #use
}
"#,
    );
}

#[test]
fn constructors_and_operators_have_sites() {
    check_calls(
        r#"
//- a.cpp
#include <memory>
struct Money {
    Money(); // #zero
    explicit Money(long); // #cents
    ~Money();
    Money operator+(const Money &) const;
    explicit operator bool() const;
    long cents();
};
bool operator==(const Money &, const Money &);
struct Price : Money {
    Price(long n) : Money(n), tax(n) {} // calls #cents, #cents
    Money tax;
};
void f(long n) {
    Money a, b(n), c{n}; // calls #zero, #cents, #cents
    delete new Money(n); // calls Money::~Money, #cents
    if (a) (a + b).cents(); // calls Money::operator bool, Money::operator+, Money::cents
    a == b; n == 1; a.operator+(b); // calls operator==, Money::operator+
    std::make_unique<Money>(n); // calls #cents, std::make_unique
}
"#,
    );
}

#[test]
fn a_virtual_method_dispatches_to_its_overrides() {
    let graph = check_calls(
        r#"
//- a.hpp
struct Shape {
    virtual int area(int scale) const = 0; // reaches Cube::area #square
    int name(); // reaches
};
struct Square : Shape { int area(int) const; int area(char *) const; int name(); };
struct Cube : Square { int area(int) const override { return 6; } };
//- a.cpp
#include "a.hpp"
int Square::area(int) const { return 1; } // #square
int f(Shape &shape, Cube *cube) { return shape.area(1) + cube->name(); } // calls Shape::area, Square::name
"#,
    );
    graph.check("reaches", L::ITEM, |it| graph.names(it, E::DISPATCHES_TO));
}

#[test]
fn what_the_grammar_lacks_is_read_all_the_same() {
    check_calls(
        r#"
//- a.cpp
#include <typeinfo>
struct A { int m(int); using Member = int (A::*)(int); inline friend void g(A) {} };
template <class T> struct B { using Inner = typename T::Inner; };
extern template class B<A>;
template <class T, class P = const T *> struct D {};
int h();
struct C { operator bool() const; int n(); };
inline C::operator bool() const { return C().n() + n(); } // calls C::n, C::n
auto last(int n) -> decltype(h(), n) { return (n = h(), n); } // calls h, h
void f(A a = {}, int (A::*member)(int) = &A::m) { // calls A::m
    (a.*member)(h()); // calls -, h
    struct Local { Local(int size, bool) { h(); } };
    Local local(sizeof(a), true); // calls a.cpp:f::Local::Local
    unsigned n = unsigned(h()); // calls h
    n = n ? h() : throw h(); // calls h, h
    A **all = new A *[h()]; // calls h
    switch (0) case 0: default: h(); // calls h
    switch (n) { case 1 ... 3: h(); } // calls h
    if (typeid(const A *) == typeid(int)) h(); // calls h
}
"#,
    );
}
