class_name Connection
## Holds the choice that the start screen has made for the next game of Rooftop.

enum Mode { ALONE, HOST, JOIN }

const MAX_PLAYERS: int = 4

static var mode: Mode = Mode.ALONE
static var host_address: String = "127.0.0.1"
## A host listens on this address of its machine. An asterisk stands for all of them.
static var listen_address: String = "*"
static var port: int = 7777


## Starts to host or to join. Returns an error message for the player, or "" on success.
static func open(api: MultiplayerAPI) -> String:
	if mode == Mode.ALONE:
		return ""
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	match mode:
		Mode.HOST:
			peer.set_bind_ip(listen_address)
			if peer.create_server(port, MAX_PLAYERS - 1) != OK:
				return "Port %d is in use, so you are playing alone." % port
		Mode.JOIN:
			if peer.create_client(host_address, port) != OK:
				return "%s was not found, so you are playing alone." % host_address
	api.multiplayer_peer = peer
	return ""


static func close(api: MultiplayerAPI) -> void:
	if api.multiplayer_peer is not OfflineMultiplayerPeer:
		api.multiplayer_peer.close()
		api.multiplayer_peer = OfflineMultiplayerPeer.new()


static func is_online(api: MultiplayerAPI) -> bool:
	return api.multiplayer_peer.get_connection_status() == MultiplayerPeer.CONNECTION_CONNECTED
