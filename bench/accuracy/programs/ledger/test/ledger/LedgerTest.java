package ledger;

public class LedgerTest {
    private static void check(long actual, long expected) {
        if (actual != expected)
            throw new AssertionError(actual + " is not " + expected);
    }

    public static void main(String[] args) {
        Ledger ledger = new Ledger();
        ledger.deposit("cash", 250);
        ledger.deposit("cash", 50);
        check(ledger.balance("cash"), 300);
    }
}
