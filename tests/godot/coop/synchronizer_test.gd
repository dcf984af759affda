extends TestCase
## Runs several players in one process.

const Arena := preload("arena.gd")
const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const DirectPeer := preload("direct_peer.gd")
const Game := preload("res://tests/godot/crowd/random_game/game.gd")
const Network := preload("res://tests/harness/network.gd")
const Shapes := preload("res://tests/harness/shapes.gd")
const TIME_LIMIT := 300

var server := DirectPeer.new()
var last_id := 1


func test_a_peer_sees_the_same_states_and_signals_a_few_ticks_later() -> void:
	var host := _arena(server)
	await physics_frames(50)
	var peer := _arena()
	var joins := watch(peer.synchronizer.synchronized)
	await wait_until(func(): return joins)
	peer.history.clear()
	var first := peer.world.get_tick()
	await physics_frames(600)
	peer.history.erase(first)
	assert_gt(peer.history.size(), 550)
	assert_eq(
		peer.history.keys().filter(func(tick): return peer.history[tick] != host.history[tick]), []
	)
	assert_eq([joins.size(), host.synchronizer.get_delay()], [1, 0])
	assert_le(host.world.get_tick() - peer.world.get_tick(), 7)
	assert_near(peer.synchronizer.get_delay(), host.world.get_tick() - peer.world.get_tick(), 4)
	await _rest(host, peer)
	assert_eq(peer.horde.get_positions(), host.horde.get_positions())
	assert_eq(
		peer.horde.multimesh.buffer.slice(0, 20 * 50), host.horde.multimesh.buffer.slice(0, 20 * 50)
	)
	assert_eq(peer.grid.save_state(), host.grid.save_state())
	assert_eq(peer.synchronizer.get_delay(), 0)


func test_a_peer_follows_every_call_and_rollback_of_a_random_game() -> void:
	for game_seed in 4:
		server = DirectPeer.new()
		var space = Crowds.spaces(self)[game_seed % 2]
		var game := Game.new(self, space, game_seed)
		game.root.add_child(Shapes.with(CrowdSynchronizer.new(), {name = "Synchronizer"}))
		Network.use(game.root, server)
		var other := _branch()
		var world: CrowdWorld = space.grid(3, 3, other).get_crowd_world()
		var synchronizer := add(
			Shapes.with(CrowdSynchronizer.new(), {name = "Synchronizer"}), other
		)
		var failures := watch(synchronizer.desynchronized)
		await physics_frames(10)
		await game.play()
		game.root.process_mode = PROCESS_MODE_DISABLED
		await physics_frames(200)
		assert_eq([world.get_checksum(), failures], [game.world.get_checksum(), []], str(game_seed))
		other.free()
		await physics_frames(3)
		game.root.free()


func test_calls_on_a_peer_do_nothing_and_queries_work_before_and_after_it_joins() -> void:
	var host := _arena(server)
	var peer := _arena()
	assert_eq(peer.horde.spawn(Vector3.ZERO), -1)
	assert_eq(peer.blade.get_overlapping_agents(peer.horde), PackedInt64Array())
	await physics_frames(60)
	await _rest(host, peer)
	var state := peer.world.save_state()
	peer.horde.clear()
	peer.world.step(0.1)
	peer.horde.step(0.1)
	peer.horde.seed = 9
	peer.grid.set_solid(Vector2i(15, 15))
	peer.grid.region = Rect2i(0, 0, 4, 4)
	peer.grid.rebuild()
	assert_eq(peer.rifle.fire([Vector3.ZERO], [Vector3.UP], 7), PackedInt64Array())
	assert_eq(
		[peer.world.load_state(state), peer.grid.load_text("#")],
		[ERR_UNAUTHORIZED, ERR_UNAUTHORIZED]
	)
	assert_eq(peer.world.get_checksum(), host.world.get_checksum())
	peer.grid.text = "..."
	peer.grid.colliders = null
	peer.horde.get_positions()
	await physics_frames(2)
	assert_eq(peer.world.get_checksum(), host.world.get_checksum())
	var ray := [Vector3(-19, 1, -10), Vector3(19, 1, -10)]
	assert_eq(peer.horde.callv("raycast_all", ray), host.horde.callv("raycast_all", ray))


func test_nodes_may_appear_in_any_order_in_2d_and_3d_with_no_grid() -> void:
	for space in Crowds.spaces(self):
		server = DirectPeer.new()
		var roots := [Network.branch(self, server), _branch()]
		var first := []
		for root in roots:
			first.append(space.crowd({name = "First"}, root))
			add(Shapes.with(CrowdSynchronizer.new(), {name = "Synchronizer"}), root)
		var early = space.crowd({name = "Early"}, roots[1])
		await physics_frames(20)
		# The peer has fewer kinds than the host, and still draws them all.
		var kinds := [space.kind(), space.kind({radius = 1.0, health_bar = true})]
		var hosted := ["Early", "Late"].map(
			func(own): return space.crowd({name = own, kinds = kinds}, roots[0])
		)
		hosted.map(func(crowd): crowd.spawn(space.at(3, 4), 1))
		var gun = space.gun(
			{}, {name = "Gun", kinds = [space.projectile(), space.projectile()]}, roots[0]
		)
		gun.fire([space.at(9, 9)], [space.at(0, 1)], 1)
		await physics_frames(20)
		var late = space.crowd({name = "Late"}, roots[1])
		var other_gun = space.gun({}, {name = "Gun"}, roots[1])
		await physics_frames(3)
		assert_eq(
			[early.get_positions(), late.get_positions()],
			hosted.map(func(own): return own.get_positions())
		)
		assert_eq([other_gun.get_count(), late.multimesh.visible_instance_count], [1, 1])
		hosted[0].free()
		late.free()
		await physics_frames(20)
		assert_eq(early.get_count(), 0)
		assert_eq(
			first[1].get_crowd_world().get_checksum(), first[0].get_crowd_world().get_checksum()
		)


func test_a_peer_that_differs_is_told_and_repaired() -> void:
	var host := _arena(server)
	var peer := _arena()
	await physics_frames(30)
	var signals := [peer.synchronizer.desynchronized, peer.synchronizer.synchronized].map(watch)
	var health := PackedFloat32Array([1234.5678]).to_byte_array().hex_encode()
	peer.multiplayer.multiplayer_peer.on_packet = func(packet: PackedByteArray):
		var hex := packet.hex_encode()
		return (
			_with_checksum(hex.replace(health, "00004842").hex_decode())
			if health in hex
			else packet
		)
	host.horde.set_agent_health(host.horde.get_ids()[-1], 1234.5678)
	await physics_frames(120)
	assert_eq(signals, [[[]], [[]]])
	assert_error("CrowdSynchronizer", "checksum differs")
	await _rest(host, peer)


func test_a_bad_message_is_one_error_and_changes_nothing() -> void:
	var host := _arena(server)
	var peers := [_arena(), _arena()]
	var packets := []
	peers[0].multiplayer.multiplayer_peer.on_packet = func(packet):
		packets.append(packet)
		return packet
	await physics_frames(30)
	var failures := watch(peers[0].synchronizer.desynchronized)
	var valid := _message_in(packets[-1])
	var newer := valid.duplicate()
	newer[2] = 9
	var huge := PackedByteArray()
	huge.resize(100_000)
	for case in [
		[host, 2, valid, "replayed"],
		[host, 2, valid.slice(0, -1), "checksum is wrong"],
		[host, 2, newer, "Shamble 9."],
		[host, 2, huge, "100000 bytes"],
		[host, 2, "text", "malformed"],
		[peers[1], 2, valid, "not the authority"],
		[peers[1], 1, valid, "only the authority"],
	]:
		case[0].synchronizer.rpc_id(case[1], "_receive", case[2])
		await physics_frames(4)
		assert_error("CrowdSynchronizer", case[3])
	assert_eq(failures, [])
	await _rest(host, peers[0])


func test_a_peer_waits_without_its_host_and_can_take_over() -> void:
	var host := _arena(server)
	var peer := _arena()
	await physics_frames(60)
	await _rest(host, peer)
	server.close()
	peer.multiplayer.multiplayer_peer.close()
	var tick := peer.world.get_tick()
	await physics_frames(10)
	assert_eq(peer.world.get_tick(), tick)
	server = DirectPeer.new()
	peer.multiplayer.multiplayer_peer = server
	var newcomer := _arena()
	await physics_frames(100)
	assert_gt(peer.world.get_tick(), tick + 90)
	assert_gt(peer.horde.get_count(), 100)
	await _rest(peer, newcomer)


func test_the_authority_need_not_be_the_server() -> void:
	var arenas := [_arena(server), _arena()]
	await arenas[1].synchronizer.synchronized
	await physics_frames(40)
	# As in a real game, the old host stops first, so that none of its messages is on its way.
	arenas[0].synchronizer.set_multiplayer_authority(3)
	await physics_frames(3)
	arenas.map(func(arena): arena.synchronizer.set_multiplayer_authority(2))
	var tick: int = arenas[0].world.get_tick()
	await arenas[0].synchronizer.synchronized
	await physics_frames(60)
	assert_gt(arenas[0].world.get_tick(), tick + 40)
	await _rest(arenas[1], arenas[0])


func test_a_paused_peer_catches_up_and_a_handler_may_free_the_level() -> void:
	var host := _arena(server)
	var peer := _arena()
	await physics_frames(30)
	peer.process_mode = PROCESS_MODE_DISABLED
	await physics_frames(200)
	assert_gt(peer.synchronizer.get_delay(), 190)
	peer.process_mode = PROCESS_MODE_INHERIT
	await physics_frames(200)
	assert_le(host.world.get_tick() - peer.world.get_tick(), 12)
	var connection := peer.multiplayer.multiplayer_peer
	var leave := func(..._arguments):
		connection.close()
		peer.get_parent().remove_child(peer)
	peer.horde.agents_damaged.connect(leave, CONNECT_ONE_SHOT)
	auto_free(peer)
	assert_true(await wait_until(func(): return not peer.is_inside_tree()))
	await physics_frames(10)


func test_a_large_world_fits_through_a_web_socket() -> void:
	var probe := TCPServer.new()
	probe.listen(0, Network.LOOPBACK)
	var port := probe.get_local_port()
	probe.stop()
	var sockets := [WebSocketMultiplayerPeer.new(), WebSocketMultiplayerPeer.new()]
	sockets[0].create_server(port, Network.LOOPBACK)
	sockets[1].create_client("ws://%s:%d" % [Network.LOOPBACK, port])
	var arenas := sockets.map(_arena)
	var joins := watch(arenas[1].synchronizer.synchronized)
	for tick in 2000:
		if arenas[1].world.get_tick() < 200:
			OS.delay_msec(1)
			await physics_frames()
	assert_eq(joins.size(), 1)
	var tick: int = arenas[1].history.keys().max()
	assert_eq(arenas[1].history[tick], arenas[0].history[tick])
	sockets.map(func(socket): socket.close())


func test_a_second_synchronizer_for_one_world_is_one_error() -> void:
	add(CrowdSynchronizer.new(), _arena(server))
	await physics_frames(5)
	assert_error("CrowdSynchronizer", "has a synchronizer already")


func _branch() -> Node:
	last_id += 1
	var peer := DirectPeer.new(last_id)
	var root := Network.branch(self, peer)
	peer.connect_to(server)
	return root


## Adds a host if `peer` is given, and otherwise a new client.
func _arena(peer: MultiplayerPeer = null) -> Arena:
	return add(Arena.new(), Network.branch(self, peer) if peer else _branch())


## Stops the host's game, and expects the peer to reach the same state.
func _rest(host: Arena, peer: Arena) -> void:
	host.set_physics_process(false)
	for node in host.get_children():
		node.set_physics_process_internal(false)
	await physics_frames(30)
	assert_eq(peer.world.get_checksum(), host.world.get_checksum())
	assert_eq(peer.horde.get_ids(), host.horde.get_ids())


func _message_in(packet: PackedByteArray) -> PackedByteArray:
	return packet.slice(packet.find(ord("S")))


func _with_checksum(packet: PackedByteArray) -> PackedByteArray:
	var gzip := _message_in(packet).slice(0, -4).compress(FileAccess.COMPRESSION_GZIP)
	# A gzip file ends with the CRC-32 of its content, and then its length.
	return packet.slice(0, -4) + gzip.slice(-8, -4)
