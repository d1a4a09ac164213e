# Calls a driver of the library again and again, and checks that nothing piles up.
name: "{{name}}"
{{>library-setup}}
target:
  repeat:
{{>library-jars}}
    # Write this file. A driver is made once, and each call uses the library as its users would:
    #   public class Use implements Runnable {
    #     private final Shop shop = new Shop();
    #     public void run() { shop.price("tea"); }
    #   }
    driver: Use.java
    # calls: 100                # in each iteration; without it, leakloop picks a number
loop:
  iterations: 30
