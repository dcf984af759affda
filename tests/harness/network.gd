## Connects branches of one scene tree as separate players.

const LOOPBACK := "127.0.0.1"


## Returns an ENet server on a free port of this machine.
static func server() -> ENetMultiplayerPeer:
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip(LOOPBACK)
	peer.create_server(0)
	return peer


static func client(port: int) -> ENetMultiplayerPeer:
	var peer := ENetMultiplayerPeer.new()
	peer.create_client(LOOPBACK, port)
	return peer


## Returns a new child of `parent` that has its own multiplayer API and its own 2D and 3D worlds.
static func branch(parent: Node, peer: MultiplayerPeer) -> Node:
	var root := SubViewport.new()
	root.own_world_3d = true
	parent.add_child(root, true)
	use(root, peer)
	return root


static func use(root: Node, peer: MultiplayerPeer) -> void:
	var api := SceneMultiplayer.new()
	root.get_tree().set_multiplayer(api, root.get_path())
	api.multiplayer_peer = peer
	root.tree_exited.connect(root.get_tree().set_multiplayer.bind(null, root.get_path()))
