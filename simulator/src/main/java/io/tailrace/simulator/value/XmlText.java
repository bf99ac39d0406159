package io.tailrace.simulator.value;

import java.io.StringReader;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** Checks XML and rewrites it as SQL Server gives it back, since it stores a tree and not text. */
final class XmlText {
  private static final Pattern DECLARATION =
      Pattern.compile("^\uFEFF?(<\\?xml\\s.*?\\?>)?", Pattern.DOTALL);

  private final StringBuilder out = new StringBuilder();
  private final boolean keepWhiteSpace;
  private boolean tagOpen;

  private XmlText(boolean keepWhiteSpace) {
    this.keepWhiteSpace = keepWhiteSpace;
  }

  static String normalize(String text, boolean keepWhiteSpace) {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_COALESCING, true);
    // The wrapper admits fragments: several roots, or bare text.
    String wrapped = "<content>" + DECLARATION.matcher(text).replaceFirst("") + "</content>";
    try {
      return new XmlText(keepWhiteSpace)
          .copy(factory.createXMLStreamReader(new StringReader(wrapped)));
    } catch (XMLStreamException e) {
      throw new SqlError(9400, "XML parsing: the text is not well-formed. " + e.getMessage());
    }
  }

  private String copy(XMLStreamReader in) throws XMLStreamException {
    in.nextTag();
    int depth = 0;
    while (in.hasNext()) {
      switch (in.next()) {
        case XMLStreamConstants.START_ELEMENT -> {
          depth++;
          startTag(in);
        }
        case XMLStreamConstants.END_ELEMENT -> {
          if (depth-- > 0) {
            out.append(tagOpen ? "/>" : "</" + name(in.getPrefix(), in.getLocalName()) + ">");
            tagOpen = false;
          }
        }
        case XMLStreamConstants.CHARACTERS -> {
          if (keepWhiteSpace || !in.isWhiteSpace()) {
            content(escape(in.getText()));
          }
        }
        case XMLStreamConstants.COMMENT -> content("<!--" + in.getText() + "-->");
        case XMLStreamConstants.PROCESSING_INSTRUCTION ->
            content("<?" + in.getPITarget() + " " + in.getPIData() + "?>");
        default -> {}
      }
    }
    return out.toString();
  }

  private void startTag(XMLStreamReader in) {
    content("<" + name(in.getPrefix(), in.getLocalName()));
    for (int i = 0; i < in.getNamespaceCount(); i++) {
      String prefix = in.getNamespacePrefix(i);
      attribute(
          prefix == null ? "xmlns" : "xmlns:" + prefix,
          Objects.requireNonNullElse(in.getNamespaceURI(i), ""));
    }
    for (int i = 0; i < in.getAttributeCount(); i++) {
      attribute(
          name(in.getAttributePrefix(i), in.getAttributeLocalName(i)), in.getAttributeValue(i));
    }
    tagOpen = true;
  }

  private void attribute(String name, String value) {
    out.append(' ')
        .append(name)
        .append("=\"")
        .append(
            escape(value).replace("\"", "&quot;").replace("\n", "&#x0A;").replace("\t", "&#x09;"))
        .append('"');
  }

  private void content(String text) {
    out.append(tagOpen ? ">" : "").append(text);
    tagOpen = false;
  }

  private static String name(@Nullable String prefix, String local) {
    return prefix == null || prefix.isEmpty() ? local : prefix + ":" + local;
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\r", "&#x0D;");
  }
}
