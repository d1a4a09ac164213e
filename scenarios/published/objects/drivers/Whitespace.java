import org.openrewrite.json.tree.Space;

/** Parses white space that differs each time, and drops the result. */
public class Whitespace implements Runnable {
  private long count;

  @Override
  public void run() {
    Space.format(Long.toBinaryString(++count).replace('0', ' ').replace('1', '\t'));
  }
}
