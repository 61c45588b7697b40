#include "analysis/waits/application.h"

#include "analysis/waits/frames.h"
#include "base/cstring.h"

enum {
    TELLING_CALLERS = 3
};

/* How well a frame stands for the application. */
enum standing {
    FOREIGN,
    AMONG_DEPENDENCIES, /* An application's own jar may lie there too. */
    CALLED_BACK_AMONG_DEPENDENCIES,
    UNKNOWN,
    CALLED_BACK, /* By a framework, as a servlet or a controller is. */
    UNPACKED     /* Libraries come in jars. */
};

/* Frameworks call an application, so the order of calls alone would take them for it. */
static bool is_of_known_library(const char *name) {
    static const char *const vendors[] = {"akka.",
                                          "ch.qos.",
                                          "clojure.",
                                          "com.alibaba.",
                                          "com.amazonaws.",
                                          "com.datastax.",
                                          "com.fasterxml.",
                                          "com.github.benmanes.",
                                          "com.google.",
                                          "com.hazelcast.",
                                          "com.ibm.",
                                          "com.intellij.",
                                          "com.mchange.",
                                          "com.microsoft.",
                                          "com.mongodb.",
                                          "com.mysql.",
                                          "com.netflix.",
                                          "com.rabbitmq.",
                                          "com.zaxxer.",
                                          "feign.",
                                          "groovy.",
                                          "io.dropwizard.",
                                          "io.github.resilience4j.",
                                          "io.grpc.",
                                          "io.helidon.",
                                          "io.javalin.",
                                          "io.ktor.",
                                          "io.lettuce.",
                                          "io.micrometer.",
                                          "io.micronaut.",
                                          "io.netty.",
                                          "io.opentelemetry.",
                                          "io.quarkus.",
                                          "io.reactivex.",
                                          "io.smallrye.",
                                          "io.undertow.",
                                          "io.vertx.",
                                          "jakarta.",
                                          "junit.",
                                          "kotlin.",
                                          "kotlinx.",
                                          "net.bytebuddy.",
                                          "okhttp3.",
                                          "okio.",
                                          "oracle.",
                                          "org.apache.",
                                          "org.aspectj.",
                                          "org.codehaus.",
                                          "org.eclipse.",
                                          "org.glassfish.",
                                          "org.gradle.",
                                          "org.h2.",
                                          "org.hibernate.",
                                          "org.jboss.",
                                          "org.jooq.",
                                          "org.junit.",
                                          "org.mariadb.",
                                          "org.mybatis.",
                                          "org.postgresql.",
                                          "org.quartz.",
                                          "org.slf4j.",
                                          "org.springframework.",
                                          "org.testng.",
                                          "org.wildfly.",
                                          "org.xnio.",
                                          "play.",
                                          "reactor.",
                                          "redis.clients.",
                                          "retrofit2.",
                                          "scala.",
                                          "software.amazon.",
                                          "weblogic."};
    for (size_t i = 0; i < COUNT_OF(vendors); i++) {
        if (*name == *vendors[i] && string_starts_with(name, vendors[i]))
            return !string_starts_with(name, "org.apache.jsp."); /* Tomcat compiles an application's pages to there. */
    }
    return strstr(name, ".shaded.");
}

bool is_jdk_class(const char *name) {
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    for (size_t i = 0; i < COUNT_OF(packages); i++) {
        if (string_starts_with(name, packages[i]))
            return true;
    }
    return false;
}

bool class_may_be_application(const struct klass *klass) {
    return !klass->is_array && !is_jdk_class(klass->name) && !is_of_known_library(klass->name);
}

static bool is_written_by_hand(const struct stack_frame *frame) {
    if (frame->mode == MODE_NOT_JAVA || location_is_in_jdk(frame->location))
        return false;
    const char *name = frame->location->method->holder->name;
    return !location_is_generated(frame->location) && !strstr(name, "CGLIB$$") && !strstr(name, "$Proxy") &&
           !strstr(name, "$HibernateProxy") && !string_ends_with(name, "_ClientProxy");
}

static bool is_unpacked(const struct klass *klass) {
    const char *source = klass->code_source;
    return source &&
           (strstr(source, "-INF/classes") ||
            (string_ends_with(source, "/") && !string_ends_with(source, "!/") && !is_of_known_library(klass->name)));
}

static bool is_among_dependencies(const struct klass *klass) {
    static const char *const folders[] = {"/lib/", "/.m2/", "/.gradle/", "/.ivy2/", "/usr/share/", "/dependency/"};
    for (size_t i = 0; klass->code_source && i < COUNT_OF(folders); i++) {
        if (strstr(klass->code_source, folders[i]))
            return true;
    }
    return false;
}

/* By a servlet container, or through reflection. */
static bool is_called_back(const struct stack *stack, const struct stack_frame *frame) {
    for (frame++; frame < stack->frames + stack->count && frame->mode != MODE_NOT_JAVA; frame++) {
        const struct method *caller = frame->location->method;
        if (method_is(caller, "java.lang.reflect.Method", "invoke") ||
            string_ends_with(caller->holder->name, ".servlet.http.HttpServlet"))
            return true;
        if (!location_is_in_jdk(frame->location))
            break;
    }
    return false;
}

static enum standing standing_of(const struct stack *stack, const struct stack_frame *frame) {
    if (!is_written_by_hand(frame))
        return FOREIGN;
    const struct klass *klass = frame->location->method->holder;
    if (is_unpacked(klass))
        return UNPACKED;
    if (is_of_known_library(klass->name))
        return FOREIGN;
    if (is_among_dependencies(klass))
        return is_called_back(stack, frame) ? CALLED_BACK_AMONG_DEPENDENCIES : AMONG_DEPENDENCIES;
    return is_called_back(stack, frame) ? CALLED_BACK : UNKNOWN;
}

/* The length of what names a class's maker: "com.shop." of "com.shop.web.Cart", "shop." of "shop.web.Cart". */
static size_t maker_length(const char *name) {
    static const char *const shared[] = {"com.", "org.", "net.", "edu.", "gov.", "dev.", "github.", "gitlab."};
    size_t length = 0;
    for (const char *dot; (dot = strchr(name + length, '.'));) {
        bool is_shared = dot - name - length == 2;
        for (size_t i = 0; i < COUNT_OF(shared); i++)
            is_shared |= string_starts_with(name + length, shared[i]);
        length = dot + 1 - name;
        if (!is_shared)
            break;
    }
    return length;
}

bool frame_is_application(const struct stack_frame *frame, const struct stack_frame *youngest) {
    if (!youngest || !is_written_by_hand(frame))
        return false;
    const struct klass *klass = frame->location->method->holder;
    const struct klass *known = youngest->location->method->holder;
    size_t length = maker_length(known->name);
    bool has_same_maker = maker_length(klass->name) == length && !strncmp(klass->name, known->name, length);
    /* A jar elsewhere may have all its dependencies packed into it. */
    bool is_in_same_jar = known->code_source && strstr(known->code_source, "-INF/lib/") &&
                          string_equals_or_null(klass->code_source, known->code_source);
    return is_unpacked(klass) || ((has_same_maker || is_in_same_jar) && !is_of_known_library(klass->name));
}

/* An application calls its libraries, so of equals the oldest frame tells who made it. */
const struct stack_frame *stack_application_frame(const struct stack *stack) {
    const struct stack_frame *best = NULL;
    enum standing highest = AMONG_DEPENDENCIES;
    for (size_t i = 0; i < stack->count && highest != UNPACKED; i++) {
        enum standing standing = standing_of(stack, &stack->frames[i]);
        if (standing >= highest) {
            highest = standing;
            best = &stack->frames[i];
        }
    }
    for (const struct stack_frame *frame = stack->frames; best && frame < best; frame++) {
        if (frame_is_application(frame, best))
            return frame;
    }
    return best;
}

const struct stack_frame *stack_blamed_frame(const struct stack *stack) {
    return stack_application_frame(stack) ?: stack_own_frame(stack);
}

struct stack_focus stack_focus_of(const struct stack *stack) {
    struct stack_focus focus = {stack_own_frame(stack), stack_application_frame(stack), NULL};
    size_t shown = 0;
    for (const struct stack_frame *frame = focus.application;
         frame && frame < stack->frames + stack->count && shown <= TELLING_CALLERS; frame++) {
        if (frame_is_application(frame, focus.application)) {
            focus.last_shown = frame;
            shown++;
        }
    }
    return focus;
}

/* What some code called says more than how the JDK or a library went on from there. */
static const struct stack_frame *called_by(const struct stack *stack, const struct stack_frame *frame) {
    if (frame && frame > stack->frames)
        frame--;
    return frame && frame > stack->frames && location_is_generated(frame->location) ? frame - 1 : frame;
}

bool thread_frame_is_telling(const struct java_thread *thread, struct stack_focus focus, size_t index) {
    const struct stack_frame *frame = &thread->stack->frames[index], *own = focus.own;
    for (uint32_t i = 0; i < thread->lock_count && thread->locks[i].frame <= index; i++) {
        if (thread->locks[i].frame == index)
            return true;
    }
    if (!index || frame == own || frame == called_by(thread->stack, own) ||
        frame == called_by(thread->stack, focus.application))
        return true;
    if (!own || frame->mode == MODE_NOT_JAVA)
        return false;
    if (string_equals(frame->location->method->name, "<clinit>"))
        return true;
    if (focus.application)
        return frame <= focus.last_shown && frame_is_application(frame, focus.application);
    return frame > own && frame <= own + TELLING_CALLERS && !location_is_generated(frame->location) &&
           (!location_is_in_jdk(frame->location) || location_is_in_jdk(own->location));
}
