/** The build logic that the scenario edits before each build. */
public class Versions {
  public static final String MOSHI = "1.15.2";
}
