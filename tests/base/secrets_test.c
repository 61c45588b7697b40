#include "base/secrets.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

/* Each is one whole argument. Without a second text it must stay as it is. */
static const char *const arguments[][2] = {
    {"-Ddb.password=two words, -Xmx=1", "-Ddb.password=***"},
    {"-Dpass=x", "-Dpass=***"},
    {"-Djavax.net.ssl.keyStorePassword=x", "-Djavax.net.ssl.keyStorePassword=***"},
    {"-DAWS_SECRET_ACCESS_KEY=/x+y", "-DAWS_SECRET_ACCESS_KEY=***"},
    {"-Dnewrelic.config.license_key=x", "-Dnewrelic.config.license_key=***"},
    {"-Dslack.webhook.url=https://hooks.example/T0/x", "-Dslack.webhook.url=***"},
    {"--authToken=x", "--authToken=***"},
    {"--users[0].pwd2=x", "--users[0].pwd2=***"},
    {"PGPASSWORD=x", "PGPASSWORD=***"},
    {"-javaagent:a.jar=port=1,password=a,b,user=u", "-javaagent:a.jar=port=1,password=***,user=u"},
    {"-agentpath:/a.so=token=x,port=1", "-agentpath:/a.so=token=***,port=1"},
    {"-Dopts=-Xmx1g -Da.secret=x y -Db=1 --api-key z -v", "-Dopts=-Xmx1g -Da.secret=*** -Db=1 --api-key *** -v"},
    {"-Dopts=-Dpassword='a -b' -ea", "-Dopts=-Dpassword='***' -ea"},
    {"-XX:OnError=notify --token x", "-XX:OnError=notify --token ***"},
    {"-Du=postgres://app:p@s/s:w@db:5432/x?user=a@b", "-Du=postgres://app:***@db:5432/x?user=a@b"},
    {"redis://:x@a:1,redis://me@corp:123456@b:2", "redis://:***@a:1,redis://me@corp:***@b:2"},
    {"https://tok123@example.org", "https://***@example.org"},
    {"-Dsonar.login=squ_0123456789abcdef", "-Dsonar.login=***"},
    {"-XX:OnError=curl -u bob:x1 http://h/", "-XX:OnError=curl -u bob:*** http://h/"},
    {"https://0123456789abcdef01@example.org/1", "https://***@example.org/1"},
    {"jdbc:mysql://h:3306/d?password=a;b&ssl=true", "jdbc:mysql://h:3306/d?password=***&ssl=true"},
    {"jdbc:mysql://address=(password=x)(port=1)", "jdbc:mysql://address=(password=***)(port=1)"},
    {"jdbc:sqlserver://h:1;user=a@b;password={a;b=}}c};x=1", "jdbc:sqlserver://h:1;user=a@b;password={***};x=1"},
    {"jdbc:db2://h:1/d:user=u;password=x;", "jdbc:db2://h:1/d:user=u;password=***"},
    {"jdbc:oracle:thin:scott/tiger@//h:1521/s", "jdbc:oracle:thin:scott/***@//h:1521/s"},
    {"jdbc:oracle:thin:scott/\"a @b\"@h:1:s", "jdbc:oracle:thin:scott/***@h:1:s"},
    {"-Djaas=Plain required username=\"u\" password = \"a\\\" b\";",
     "-Djaas=Plain required username=\"u\" password = \"***\";"},
    {"-Dj={\"password\": \"x\",\"auth\":true,\"a\":{\"token\":\"y\"}}",
     "-Dj={\"password\": \"***\",\"auth\":true,\"a\":{\"token\":\"***\"}}"},
    {"-Dj={\\\"secret\\\":\\\"x\\\"}", "-Dj={\\\"secret\\\":\\\"***\\\"}"},
    {"-Dheader=Authorization: Basic eDp5", "-Dheader=Authorization: ***"},
    {"-Dh=Authorization=Basic eDp5,a=b", "-Dh=Authorization=***,a=b"},
    {"-Dh=Bearer x", "-Dh=Bearer ***"},
    {"-Dc=AccountName=a;AccountKey=eA==;Suffix=b", "-Dc=AccountName=a;AccountKey=***;Suffix=b"},
    {"-Dpem=-----BEGIN PRIVATE KEY-----\nx", "-Dpem=-----BEGIN PRIVATE KEY-----***"},
    {"-Dopts=password=\"never closed", "-Dopts=password=***"},
    {"-Dcom.sun.management.jmxremote.password.file=/etc/jmx"},
    {"-Dcom.sun.management.jmxremote.authenticate=false"},
    {"-Djavax.net.ssl.keyStore=/etc/store"},
    {"-Djava.security.auth.login.config=/etc/jaas"},
    {"-Doauth.token-uri=https://id.example:8443/token?for=a@b"},
    {"-Dtoken.ttl=300"},
    {"-Duse.token=true"},
    {"-Dpassword="},
    {"-Dkafka.partition.key=customer"},
    {"-Dkey.serializer=a.B"},
    {"-Dbypass.compass.monkey=1"},
    {"--key=/etc/tls/server.key"},
    {"-Djava.class.path=/opt/secret:/lib/token:a.jar"},
    {"ssh://git@example.org:22/a"},
    {"http://token:8080/ http://[::1]:80/@a"},
    {"jdbc:oracle:thin:@//h:1521/s"},
    {"jdbc:h2:mem:a;PASSWORD=;MODE=b"},
    {"-agentlib:jdwp=transport=dt_socket,server=y,address=*:5005"},
    {"-Xlog:gc*:file=gc.log:time"},
};

START_TEST(masks_an_argument) {
    struct arena arena = {0};
    const char *argument = arguments[_i][0];
    secrets_mask_arguments(&arena, &argument, 1);
    ck_assert_str_eq(argument, arguments[_i][arguments[_i][1] != NULL]);
    /* A text may end anywhere. */
    for (size_t length = 0; length < strlen(arguments[_i][0]); length++) {
        char *cut = strndup(arguments[_i][0], length);
        const char *masked = secrets_mask_text(&arena, cut);
        ck_assert(masked == cut || strstr(masked, SECRET_MASK));
        free(cut);
    }
    arena_free(&arena);
}
END_TEST

START_TEST(masks_the_argument_after_an_option) {
    struct arena arena = {0};
    const char *words[] = {"--password", "-a b", "in.txt", "--ask-password", "--port", "1", "-storepass", "x"};
    const char *wanted[] = {"--password", "***", "in.txt", "--ask-password", "--port", "1", "-storepass", "***"};
    secrets_mask_arguments(&arena, words, COUNT_OF(words));
    for (size_t i = 0; i < COUNT_OF(words); i++)
        ck_assert_str_eq(words[i], wanted[i]);
    ck_assert_str_eq(secrets_mask_text(&arena, "Main --password a b --port 1 token=c d=e"),
                     "Main --password *** --port 1 token=*** d=e");
    arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, masks_an_argument, 0, COUNT_OF(arguments));
    tcase_add_test(tests, masks_the_argument_after_an_option);
}
