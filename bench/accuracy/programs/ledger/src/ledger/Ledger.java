package ledger;

import java.util.Map;
import java.util.TreeMap;

/** Balances in cents, by account. */
public class Ledger {
    private final Map<String, Long> balances = new TreeMap<>();

    public long balance(String account) {
        return balances.getOrDefault(account, 0L);
    }

    public void deposit(String account, long cents) {
        balances.merge(account, cents, Long::sum);
    }

    public long total() {
        return balances.values().stream().mapToLong(Long::longValue).sum();
    }

    public void share(String from, String left, String right) {
        long before = total();
        long all = balance(from);
        deposit(from, -all);
        deposit(left, all / 2);
        deposit(right, all - all / 2);
        assert total() == before : "money was lost";
    }

    public void print() {
        balances.forEach((account, cents) -> System.out.println(account + " " + cents));
    }
}
