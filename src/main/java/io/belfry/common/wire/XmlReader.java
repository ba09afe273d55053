package io.belfry.common.wire;

import com.ctc.wstx.stax.WstxInputFactory;
import io.belfry.model.ErrorCode;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Turns a Query response into nodes. Repeated elements get numbers, so that they read like a request's lists. */
final class XmlReader {
    private static final WstxInputFactory FACTORY = new WstxInputFactory();

    static {
        FACTORY.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    }

    private record Element(StringBuilder text, Map<String, List<Element>> children) {}

    private XmlReader() {}

    /** The root element. */
    static ParamNode read(byte[] document) {
        try {
            XMLStreamReader xml = FACTORY.createXMLStreamReader(new ByteArrayInputStream(document));
            xml.nextTag();
            ParamNode root = ParamNode.root();
            fill(root, readElement(xml));
            xml.close();
            return root;
        } catch (XMLStreamException e) {
            throw ErrorCode.MALFORMED_INPUT.with(
                    "The answer is not XML: " + WireLimits.echo(String.valueOf(e.getMessage())));
        }
    }

    /** Woodstox limits the depth, and so this recursion. */
    private static Element readElement(XMLStreamReader xml) throws XMLStreamException {
        Element element = new Element(new StringBuilder(), new LinkedHashMap<>());
        for (int event = xml.next(); event != XMLStreamConstants.END_ELEMENT; event = xml.next()) {
            if (event == XMLStreamConstants.START_ELEMENT) {
                element.children
                        .computeIfAbsent(xml.getLocalName(), name -> new ArrayList<>())
                        .add(readElement(xml));
            } else if (event == XMLStreamConstants.CHARACTERS || event == XMLStreamConstants.CDATA) {
                element.text.append(xml.getText());
            }
        }
        return element;
    }

    private static void fill(ParamNode node, Element element) {
        if (element.children.isEmpty()) {
            node.setText(element.text.toString());
        }
        element.children.forEach((name, repeats) -> {
            ParamNode child = node.add(name);
            for (int i = 0; i < repeats.size(); i++) {
                fill(repeats.size() == 1 ? child : child.add(Integer.toString(i + 1)), repeats.get(i));
            }
        });
    }
}
