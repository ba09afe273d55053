package io.belfry.delivery.sms;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.util.Objects.requireNonNullElse;

import io.belfry.model.ApiException;
import org.jsmpp.SMPPConstant;
import org.jsmpp.bean.AlertNotification;
import org.jsmpp.bean.Alphabet;
import org.jsmpp.bean.DataSm;
import org.jsmpp.bean.DeliverSm;
import org.jsmpp.bean.OptionalParameter;
import org.jsmpp.extra.ProcessRequestException;
import org.jsmpp.session.DataSmResult;
import org.jsmpp.session.MessageReceiverListener;
import org.jsmpp.session.Session;

/**
 * Receives replies from the SMS centre. A reply is acknowledged only once it is stored, so the centre resends any that
 * could not be stored.
 */
record SmppReplies(SmsReplies replies) implements MessageReceiverListener {
    @Override
    public void onAcceptDeliverSm(DeliverSm message) throws ProcessRequestException {
        if (message.isSmscDeliveryReceipt() || message.getSourceAddr() == null) {
            return;
        }
        // The opt-out words are plain letters, which all one-byte alphabets share.
        boolean unicode = Alphabet.parseDataCoding(message.getDataCoding()) == Alphabet.ALPHA_UCS2;
        try {
            replies.take(message.getSourceAddr(), new String(textOf(message), unicode ? UTF_16BE : ISO_8859_1))
                    .await();
        } catch (ApiException noStore) {
            throw new ProcessRequestException(
                    "The reply could not be stored", SMPPConstant.STAT_ESME_RX_T_APPN, noStore);
        }
    }

    @Override
    public void onAcceptAlertNotification(AlertNotification notification) {}

    @Override
    public DataSmResult onAcceptDataSm(DataSm message, Session source) throws ProcessRequestException {
        throw new ProcessRequestException("Replies are taken as deliver_sm", SMPPConstant.STAT_ESME_RINVCMDID);
    }

    private static byte[] textOf(DeliverSm message) {
        OptionalParameter.Message_payload payload =
                message.getOptionalParameter(OptionalParameter.Message_payload.class);
        return payload != null ? payload.getValue() : requireNonNullElse(message.getShortMessage(), new byte[0]);
    }
}
