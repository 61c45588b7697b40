/* How any part tells the housekeeper that it has work. A flag, with no lock. */
#pragma once

/* Gets a round within some milliseconds. Cheap, and safe on any thread, even inside a collection. */
void pending_work_signal(void);

/* For the housekeeper. Waits for a signal. */
void pending_work_await(void);
/* Sleeps, so that one round serves many signals. */
void pending_work_gather(double seconds);
/* Ends either wait at once. */
void pending_work_interrupt(void);
/* At the start of a round. */
void pending_work_clear(void);
