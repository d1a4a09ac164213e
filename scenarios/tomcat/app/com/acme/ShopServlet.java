package com.acme;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Starts a background thread. Unless MODE is "fixed", it forgets to stop it. */
@WebServlet("/")
public final class ShopServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  private final transient Thread refresher = new Thread(new PriceRefresher(), "price-refresher");

  @Override
  public void init() {
    refresher.setDaemon(true);
    refresher.start();
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.getWriter().println("open");
  }

  @Override
  public void destroy() {
    if (!"fixed".equals(System.getenv("MODE"))) {
      return;
    }
    refresher.interrupt();
    try {
      refresher.join();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static final class PriceRefresher implements Runnable {
    @Override
    public void run() {
      try {
        while (true) {
          Thread.sleep(60_000);
        }
      } catch (InterruptedException stopped) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
