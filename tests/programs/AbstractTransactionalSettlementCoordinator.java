/** Its file's name is wider than a box of the wait graph. */
final class AbstractTransactionalSettlementCoordinator {
    static void settle(Object ledger) {
        synchronized (ledger) {
            Stage.parkForever();
        }
    }
}
