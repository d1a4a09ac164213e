package leakloop.reload;

import java.io.IOException;

/** What the host does with the user's code. */
interface Job {
  /** Refuses input with which no iteration could work. Runs none of the user's code. */
  void check() throws IOException, Refusal;

  /** Runs once on the pool's thread, before the first iteration. */
  void prepare() throws Throwable;

  /** Runs on the pool's thread. */
  void iterate(boolean isFirst) throws Throwable;
}
