/* Which part of a URL is masked. */
#include "base/secrets.h"

#include "base/text.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void expect(const char *text, const char *wanted)
{
    AUTO_FREE char *masked = secrets_mask(text);
    assert_string_equal(masked, wanted);
}

static void a_password_may_hold_a_slash(void **state)
{
    (void)state;
    expect("https://me:ab/cd@example.invalid/m@2", "https://" SECRET_MASK "@example.invalid/m@2");
    expect("http://me:/a/b@c@proxy:80 x@y", "http://" SECRET_MASK "@proxy:80 x@y");
    expect("s3://id:12ab/cd+e@bucket", "s3://" SECRET_MASK "@bucket");
    expect("https://me:word@example.invalid/@m", "https://" SECRET_MASK "@example.invalid/@m");
}

static void a_sign_in_a_path_is_no_login(void **state)
{
    (void)state;
    static const char *const urls[] = {
        "https://example.invalid/m@main",
        "http://localhost:8080/@scope/m",
        "http://[::1]:8080/m@2",
        "http://localhost:${port}/m@2",
        "docker://host:5000/m:1@sha256:abc",
        "file://C:/models/m@2",
        "ssh://git@example.invalid:me/m@2",
        "http://host:80?to=a/b@c",
        "https://host:port/m and me@host",
        NULL,
    };
    for (const char *const *url = urls; *url; url++)
        expect(*url, *url);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_password_may_hold_a_slash),
        cmocka_unit_test(a_sign_in_a_path_is_no_login),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
