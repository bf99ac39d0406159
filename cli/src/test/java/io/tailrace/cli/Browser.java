package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.imageio.ImageIO;

/** A page as headless Chromium has drawn it. TAILRACE_TEST_CHROMIUM names another program. */
record Browser(String dom, List<String> console, BufferedImage picture) {
  static Browser open(Path scratch, Path page) throws IOException, InterruptedException {
    Path profile = Files.createTempDirectory(scratch, "browser");
    Path picture = profile.resolve("page.png");
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getenv().getOrDefault("TAILRACE_TEST_CHROMIUM", "chromium"),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + profile,
                "--enable-logging=stderr",
                "--force-color-profile=srgb",
                "--blink-settings=preferredColorScheme=1",
                "--hide-scrollbars",
                "--window-size=1200,1600",
                "--screenshot=" + picture,
                "--dump-dom",
                page.toUri().toString()));
    if (System.getProperty("user.name").equals("root")) {
      // It does not start as root otherwise.
      command.add(1, "--no-sandbox");
    }
    try (Program chromium = new Program(scratch, new ProcessBuilder(command))) {
      Result result = chromium.result().exits(0);
      return new Browser(
          result.out().replaceAll("(?s)<(script|style)\\b.*?</\\1>", ""),
          result.err().lines().filter(line -> line.contains(":CONSOLE")).toList(),
          ImageIO.read(picture.toFile()));
    }
  }

  /** The text of the element with that id, its children's apart by spaces. */
  String text(String tag, String id) {
    Matcher element =
        Pattern.compile("(?s)<%1$s id=\"%2$s\">(.*?)</%1$s>".formatted(tag, id)).matcher(dom);
    assertThat(element.find()).as("%s in %s", id, dom).isTrue();
    return element
        .group(1)
        .replaceAll("(<[^>]*>|\\s)+", " ")
        .strip()
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&");
  }

  /** Whether a patch of that colour is there, larger than a letter's stroke or a legend's key. */
  boolean hasBarOf(int colour) {
    for (int x = 0; x + 1 < picture.getWidth(); x++) {
      int height = 0;
      for (int y = 0; y < picture.getHeight(); y++) {
        boolean filled =
            (picture.getRGB(x, y) & 0xFFFFFF) == colour
                && (picture.getRGB(x + 1, y) & 0xFFFFFF) == colour;
        height = filled ? height + 1 : 0;
        if (height == 14) {
          return true;
        }
      }
    }
    return false;
  }
}
