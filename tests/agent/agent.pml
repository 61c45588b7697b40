/*
 * The gate, suspension and death of docs/internals/agent-design.md, with two application threads, the command thread and the
 * thread that ends the VM. Thread 1 is virtual, and JVMTI may fail to stop it at once. Each NO_... takes one guard out.
 */
#define THREADS 2
#define COMMANDS 2
#define NOBODY 9

bool excluded;          /* The epoch is odd. */
bool changed[THREADS];  /* The epoch has moved since this thread read it. */
byte inside;
byte holder = NOBODY;
bool closed, dead, death_sent, command_in_flight;
byte count[THREADS];
bool held[THREADS], parked[THREADS];
bool critical;          /* Thread 1 is where JVMTI puts its suspension off. */

#define STOPPED(t) (held[t] && !(t == 1 && critical))

/* Any call into the JVM blocks while the caller is held. */
inline call_jvm(t) { !STOPPED(t) }

inline bump() { excluded = !excluded; changed[0] = true; changed[1] = true }
inline exclude() { atomic { bump() }; inside == 0 }
inline take(who) { atomic { holder == NOBODY -> holder = who }; exclude() }
inline unlock() { atomic { bump(); holder = NOBODY } }

inline suspend(t) { count[t]++; held[t] = held[t] || !parked[t] }
inline resume(t) {
    if
    :: count[t] > 1 -> count[t]--
    :: else -> count[t] = 0; held[t] = false; parked[t] = false
    fi
}

inline send_event(t) {
    assert(count[t] == 0);  /* Suspended means silent. */
    assert(!death_sent)     /* VM_DEATH comes last. */
}

#ifdef NO_EPOCH_CHECK
#define UNCHANGED (!excluded)
#else
#define UNCHANGED (!changed[me] && !excluded)
#endif

#ifdef NO_COUNT_CHECK
#define MUST_WAIT false
#else
#define MUST_WAIT (count[me] > 0)
#endif

/* parking_lock(). Sets `ok`. */
inline lock() {
    do
    :: changed[me] = false;
       if
       :: closed -> ok = false; break
       :: else
       fi;
       call_jvm(me);
       atomic { holder == NOBODY -> holder = me };
       if
       :: UNCHANGED ->
          exclude();
          call_jvm(me);
          if
          :: MUST_WAIT -> parked[me] = true; unlock(); !parked[me]
          :: else -> ok = true; break
          fi
       :: else -> holder = NOBODY
       fi
    od
}

/* parking_enter(). Sets `ok`. */
inline enter() {
    do
    :: atomic { !excluded -> changed[me] = false };
       if
       :: closed -> ok = false; break
       :: else ->
          call_jvm(me);
          inside++;
          if
          :: UNCHANGED ->
             call_jvm(me);
             if
             :: MUST_WAIT -> inside--; lock(); if :: ok -> unlock() :: else -> break fi
             :: else -> ok = true; break
             fi
          :: else -> inside--
          fi
       fi
    od
}

proctype application(byte me) {
    bool ok;
    do
    :: true ->
       atomic { call_jvm(me); if :: me == 1 -> critical = true :: true fi };
       enter();
       if
       :: ok -> send_event(me); inside--
       :: ok ->
          inside--;
          lock();
          if
          :: ok ->
             send_event(me);
             atomic { parked[me] = true; suspend(me); if :: suspend(1 - me) :: true fi };
             unlock();
             !parked[me]
          :: else
          fi
       :: else
       fi;
       atomic { critical = critical && me == 0; ok = false }
    :: break
    od
}

proctype debugger() {
    byte done, t;
    do
    :: done < COMMANDS ->
       atomic { !command_in_flight -> command_in_flight = true; done++ };
       if
       :: dead  /* VM_DEAD */
       :: else ->
          take(THREADS);
          atomic {
              if :: t = 0 :: t = 1 fi;
              if :: suspend(t) :: resume(t) fi;
              t = 0
          };
          unlock();
          assert(!death_sent)  /* No reply but VM_DEAD follows VM_DEATH. */
       fi;
       command_in_flight = false
    :: else -> break
    od;
    /* In the end it resumes whatever stops, so a thread that is left waiting is a deadlock. */
end:
    do
    :: count[0] + count[1] > 0 ->
       take(THREADS);
       atomic { count[0] = 0; count[1] = 0; resume(0); resume(1) };
       unlock()
    od
}

proctype death() {
    take(THREADS + 1);
#ifndef NO_CLOSING
    closed = true;
#endif
    unlock();
#ifdef NO_COMMAND_WAIT
    dead = true;
#else
    atomic { !command_in_flight -> dead = true };
#endif
    take(THREADS + 1);
    death_sent = true;
    unlock()
}

init {
    atomic { run application(0); run application(1); run debugger(); run death() }
}
