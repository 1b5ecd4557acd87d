// The macros that are built in. A line that starts with `//-` begins a section, and says when that applies:
//
//   conditions [c|cpp]   in `#if` alone; these choose the default configuration
//   code                 in code, unless the workspace defines the name
//   anything else        in code, if an include has one of these names, whatever that file defines; `*` ends a prefix
//
// `__test_name__` becomes a function's name, made from the first string among the macro's arguments.

//- conditions
#define __STDC__ 1
#define __STDC_HOSTED__ 1
#define __GNUC__ 12
#define __GNUC_MINOR__ 2
#define __linux__ 1
#define __unix__ 1
#define __ELF__ 1
#define __x86_64__ 1
#define __LP64__ 1
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ 1234
#define __has_include(name) 0
#define CHAR_BIT 8
#define UCHAR_MAX 0xff
#define SHRT_MAX 0x7fff
#define USHRT_MAX 0xffff
#define INT_MAX 0x7fffffff
#define UINT_MAX 0xffffffff
#define LONG_MAX 0x7fffffffffffffff
#define ULONG_MAX 0xffffffffffffffff
#define LLONG_MAX 0x7fffffffffffffff
#define ULLONG_MAX 0xffffffffffffffff
#define SIZE_MAX 0xffffffffffffffff
#define UINTPTR_MAX 0xffffffffffffffff

//- conditions c
#define __STDC_VERSION__ 201710L

//- conditions cpp
#define __cplusplus 201703L
#define __cpp_exceptions 199711L

//- code
#define _Pragma(text)
#define __pragma(...)
#define __extension__
#define __restrict
#define __restrict__
#define __inline inline
#define __inline__ inline
#define __forceinline inline
#define __volatile__ volatile
#define __signed__ signed
#define __const const
#define __thread
#define __int64 long long
#define __int128 long long
#define _Nullable
#define _Nonnull
#define __cdecl
#define __stdcall
#define __fastcall
#define __vectorcall
#define __ptr32
#define __ptr64
#define __unaligned
#define WINAPI
#define NTAPI
#define APIENTRY
#define __BEGIN_DECLS
#define __END_DECLS
#define __THROW
#define va_arg(list, ...) ((__VA_ARGS__)va_arg(list))
#define __builtin_va_arg(list, ...) ((__VA_ARGS__)va_arg(list))
#define offsetof(type, ...) sizeof(((type *)0)->__VA_ARGS__)
#define __builtin_offsetof(type, ...) sizeof(((type *)0)->__VA_ARGS__)
#define __builtin_types_compatible_p(left, right) (sizeof(left) == sizeof(right))

//- gtest.h gmock.h
#define TEST(suite, name) struct suite##_##name##_Test { void TestBody(); }; void suite##_##name##_Test::TestBody()
#define TEST_F(fixture, name) \
    struct fixture##_##name##_Test : fixture { void TestBody(); }; void fixture##_##name##_Test::TestBody()
#define TEST_P(fixture, name) TEST_F(fixture, name)
#define TYPED_TEST(fixture, name) \
    template <typename TypeParam> struct fixture##_##name##_Test : fixture<TypeParam> { void TestBody(); }; \
    template <typename TypeParam> void fixture##_##name##_Test<TypeParam>::TestBody()
#define TYPED_TEST_P(fixture, name) TYPED_TEST(fixture, name)
#define TYPED_TEST_SUITE(fixture, types, ...) using fixture##_Types = types
#define TYPED_TEST_CASE(fixture, types, ...) using fixture##_Types = types
#define INSTANTIATE_TEST_SUITE_P(prefix, fixture, ...) static auto prefix##_##fixture##_Values = (__VA_ARGS__)
#define INSTANTIATE_TEST_CASE_P(prefix, fixture, ...) static auto prefix##_##fixture##_Values = (__VA_ARGS__)
#define FRIEND_TEST(suite, name) friend class suite##_##name##_Test
#define EXPECT_THROW(statement, type) if (true) { statement; } else sizeof(type)
#define ASSERT_THROW(statement, type) if (true) { statement; } else sizeof(type)
#define EXPECT_NO_THROW(statement) if (true) { statement; } else 0
#define ASSERT_NO_THROW(statement) if (true) { statement; } else 0
#define EXPECT_ANY_THROW(statement) if (true) { statement; } else 0
#define ASSERT_ANY_THROW(statement) if (true) { statement; } else 0
#define EXPECT_DEATH(statement, pattern) if (true) { statement; } else (pattern)
#define ASSERT_DEATH(statement, pattern) if (true) { statement; } else (pattern)
#define MOCK_METHOD(result, name, params, ...) __without_brackets__(result) name params {}
#define __without_brackets__(type) __drop_marker__(__mark_unbracketed__ type)
#define __mark_unbracketed__(...) __mark_unbracketed__ __VA_ARGS__
#define __drop_marker__(...) __paste_marker__(__VA_ARGS__)
#define __paste_marker__(...) __gone##__VA_ARGS__
#define __gone__mark_unbracketed__

//- catch.hpp catch_* doctest.h
#define TEST_CASE(...) static void __test_name__()
#define SCENARIO(...) static void __test_name__()
#define TEST_CASE_METHOD(fixture, ...) struct __test_name__ : fixture { void test(); }; void __test_name__::test()
#define TEST_CASE_FIXTURE(fixture, ...) struct __test_name__ : fixture { void test(); }; void __test_name__::test()
#define TEMPLATE_TEST_CASE(...) template <typename TestType> static void __test_name__()
#define TEST_CASE_TEMPLATE(title, type, ...) template <typename type> static void __test_name__()
#define TEST_SUITE(...) namespace
#define SECTION(...) if (__VA_ARGS__)
#define DYNAMIC_SECTION(...) if (__VA_ARGS__)
#define SUBCASE(...) if (__VA_ARGS__)
#define GIVEN(...) if (__VA_ARGS__)
#define AND_GIVEN(...) if (__VA_ARGS__)
#define WHEN(...) if (__VA_ARGS__)
#define AND_WHEN(...) if (__VA_ARGS__)
#define THEN(...) if (__VA_ARGS__)
#define AND_THEN(...) if (__VA_ARGS__)
#define REQUIRE_THROWS_AS(expression, ...) (expression, sizeof(__VA_ARGS__))
#define CHECK_THROWS_AS(expression, ...) (expression, sizeof(__VA_ARGS__))

//- Q* qobject.h qglobal.h
#define signals public
#define slots
#define emit
#define Q_SIGNALS public
#define Q_SLOTS
#define Q_EMIT
#define Q_OBJECT
#define Q_INVOKABLE
#define foreach(variable, list) for (variable : list)
