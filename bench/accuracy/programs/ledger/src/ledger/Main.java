package ledger;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

public class Main {
    private static long cents(String word) {
        if (!word.matches("-?[0-9]+")) {
            System.err.println("ledger: not an amount: " + word);
            System.exit(1);
        }
        return Long.parseLong(word);
    }

    private static void post(Ledger ledger, String line) {
        String[] words = line.split(" ");
        if (words.length < 2)
            return;
        String account = words[1];
        switch (words[0]) {
            case "deposit" -> ledger.deposit(account, cents(words[2]));
            case "share" -> ledger.share(account, words[2], words[3]);
            case "show" -> System.out.println(ledger.balance(account));
            default -> System.err.println("skipping " + words[0]);
        }
    }

    public static void main(String[] args) throws IOException {
        Ledger ledger = new Ledger();
        for (String line : Files.readAllLines(Path.of(args[0])))
            post(ledger, line);
        ledger.print();
    }
}
