## Passes UDP packets between clients and a server on this machine, late and not always.

const Network := preload("res://tests/harness/network.gd")
const DELAY_MS := 40
const JITTER_MS := 30
const LOSS := 0.05

var lost := 0

var _listener := UDPServer.new()
var _server_port: int
## Each pair is the socket of a client, and one that stands for it at the server.
var _pairs := []
var _in_flight := []
var _dice := RandomNumberGenerator.new()


func _init(server_port: int) -> void:
	_server_port = server_port
	_listener.listen(0, Network.LOOPBACK)
	_dice.seed = 1


func get_port() -> int:
	return _listener.get_local_port()


func poll() -> void:
	var now := Time.get_ticks_msec()
	_listener.poll()
	while _listener.is_connection_available():
		var to_server := PacketPeerUDP.new()
		to_server.bind(0, Network.LOOPBACK, 1 << 20)
		to_server.connect_to_host(Network.LOOPBACK, _server_port)
		_pairs.append([_listener.take_connection(), to_server])
	for pair in _pairs:
		for side in 2:
			while pair[side].get_available_packet_count() > 0:
				var packet: PackedByteArray = pair[side].get_packet()
				if _dice.randf() < LOSS:
					lost += 1
				else:
					_in_flight.append(
						[now + DELAY_MS + _dice.randi_range(0, JITTER_MS), pair[1 - side], packet]
					)
	for due in _in_flight.filter(func(own): return own[0] <= now):
		due[1].put_packet(due[2])
	_in_flight = _in_flight.filter(func(own): return own[0] > now)
