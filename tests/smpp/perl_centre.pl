# A centre made with Net::SMPP, for a transmitter and a receiver. It prints its port, and then each
# part. Its answers give ids in hex, and its receipts in decimal. The phone answers each part.
use strict;
use warnings;
use Encode qw(decode);
use IO::Select;
use JSON::PP;
use Net::SMPP;

$| = 1;
my $listener = Net::SMPP->new_listen('127.0.0.1', port => 0, async => 1) or die "listen: $!";
my $sockets = IO::Select->new($listener);
my $serial = 0x39f99dd0;
my $receiver;
print $listener->sockport, "\n";

sub take_part {
    my ($socket, $pdu) = @_;
    my %phone = (source_addr => $pdu->{destination_addr}, source_addr_ton => 1, async => 1);
    my $text = decode($pdu->{data_coding} == 8 ? 'UTF-16BE' : 'gsm0338', "$pdu->{short_message}");

    print encode_json({ recipient => $pdu->{destination_addr}, text => $text }), "\n";
    $socket->submit_sm_resp(seq => $pdu->{seq}, message_id => sprintf('%08X', ++$serial));
    $receiver->deliver_sm(%phone, destination_addr => '12345', esm_class => 4, short_message =>
        sprintf('id:%010d sub:001 dlvrd:001 submit date:2701021200 done date:2701021200 '
                . 'stat:DELIVRD err:000 text:', $serial));
    $receiver->deliver_sm(%phone, destination_addr => '12345',
        map { $_ => $pdu->{$_} } grep { defined $pdu->{$_} }
            qw(data_coding short_message sar_msg_ref_num sar_total_segments sar_segment_seqnum));
}

while (my @ready = $sockets->can_read) {
    for my $socket (@ready) {
        if ($socket == $listener) {
            $sockets->add(scalar $listener->accept);
            next;
        }
        my $pdu = $socket->read_pdu;
        my $command = $pdu ? $pdu->{cmd} : 0;
        if (!$pdu) {
            $sockets->remove($socket);
        } elsif ($command == Net::SMPP::CMD_bind_receiver) {
            $receiver = $socket;
            $socket->bind_receiver_resp(seq => $pdu->{seq}, system_id => 'perl');
            print encode_json({ bound => 'receiver' }), "\n";
        } elsif ($command == Net::SMPP::CMD_bind_transmitter) {
            $socket->bind_transmitter_resp(seq => $pdu->{seq}, system_id => 'perl');
        } elsif ($command == Net::SMPP::CMD_enquire_link) {
            $socket->enquire_link_resp(seq => $pdu->{seq});
        } elsif ($command == Net::SMPP::CMD_unbind) {
            $socket->unbind_resp(seq => $pdu->{seq});
        } elsif ($command == Net::SMPP::CMD_submit_sm) {
            take_part($socket, $pdu);
        }
    }
}
