extends MultiplayerPeerExtension
## Hands packets to other peers in the same process, so that a test does not depend on real time.

## This may return a changed packet. It gets each one that this peer receives.
var on_packet := func(packet: PackedByteArray): return packet

var _id: int
var _others := {}
var _packets := []
var _target := 0
var _status := CONNECTION_CONNECTED


func _init(id := 1) -> void:
	_id = id


func connect_to(server: MultiplayerPeerExtension) -> void:
	for pair in [[self, server], [server, self]]:
		pair[0]._others[pair[1]._id] = weakref(pair[1])
		pair[0].peer_connected.emit(pair[1]._id)


func _close() -> void:
	_status = CONNECTION_DISCONNECTED
	for other in _others.values().map(func(own): return own.get_ref()):
		if other and other._others.erase(_id):
			other._packets = other._packets.filter(func(packet): return packet[0] != _id)
			other.peer_disconnected.emit(_id)
	_others.clear()


func _put_packet_script(packet: PackedByteArray) -> Error:
	var other = _others[_target].get_ref()
	if other:
		other._packets.append([_id, packet])
	return OK


func _get_packet_script() -> PackedByteArray:
	return on_packet.call(_packets.pop_front()[1])


func _get_available_packet_count() -> int:
	return _packets.size()


func _get_packet_peer() -> int:
	return _packets[0][0]


func _set_target_peer(peer: int) -> void:
	_target = peer


func _get_unique_id() -> int:
	return _id


func _get_connection_status() -> ConnectionStatus:
	return _status


func _is_server_relay_supported() -> bool:
	return true


func _get_packet_channel() -> int:
	return 0


func _get_packet_mode() -> TransferMode:
	return TRANSFER_MODE_RELIABLE


func _set_transfer_channel(_channel: int) -> void:
	pass


func _set_transfer_mode(_mode: TransferMode) -> void:
	pass


func _poll() -> void:
	pass
