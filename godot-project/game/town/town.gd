class_name Town
extends Level
## The player must collect every coin before the horde fills the streets.

const COIN: PackedScene = preload("coin.tscn")
const COIN_COUNT: int = 12
const COIN_SPACING: float = 32.0
const POINTS_FOR_A_COIN: int = 500
const HEALTH_FOR_A_COIN: float = 40.0
## The noise of this many coins brings the next wave at once, so a quick player meets them all.
const COINS_PER_WAVE: int = 4
## The camera draws back with each wave, to show more of the horde.
const ZOOM_PER_WAVE: float = 2.0
const FARTHEST_ZOOM: float = 62.0

var coins: Array[Coin] = []

@onready var roads: RoadGenerator = $RoadGenerator
@onready var horde: Horde = $Horde
@onready var waves: Waves = $Waves


func _enter_tree() -> void:
	super()
	# A parent enters the tree first, so the seed is set before the generator makes its first town.
	($RoadGenerator as RoadGenerator).seed = randi()


func _ready() -> void:
	super()
	var points: PackedVector3Array = roads.get_road_points_3d(400, roads.seed)
	horde.seed = roads.seed
	place_player(_nearest(points, get_bounds().get_center()))
	_scatter_coins(points)
	waves.start_next()


func get_goals() -> PackedVector3Array:
	return coins.map(func(coin: Coin) -> Vector3: return coin.position)


func get_progress_text() -> String:
	return "COINS  %d / %d" % [COIN_COUNT - coins.size(), COIN_COUNT]


func get_agent_count() -> int:
	return super() + horde.get_count()


func get_bounds() -> AABB:
	return AABB(Vector3.ZERO, Vector3(grid.region.size.x, 0.0, grid.region.size.y) * grid.cell_size)


func start_wave() -> void:
	super()
	horde.prepare_for(wave)
	sounds.play(&"Wave")
	camera.distance = minf(camera.distance + ZOOM_PER_WAVE, FARTHEST_ZOOM)


func _scatter_coins(points: PackedVector3Array) -> void:
	var taken: PackedVector3Array = [player.position]
	var spacing: float = COIN_SPACING
	while coins.size() < COIN_COUNT:
		for point: Vector3 in points:
			if coins.size() < COIN_COUNT and point.distance_to(_nearest(taken, point)) >= spacing:
				taken.append(point)
				_add_coin(point)
		# A small town has no room for all the coins at the full spacing.
		spacing /= 2.0


func _add_coin(at: Vector3) -> void:
	var coin: Coin = COIN.instantiate()
	coin.position = at
	coin.collected.connect(_on_coin_collected.bind(coin))
	$Coins.add_child(coin)
	coins.append(coin)


func _nearest(points: PackedVector3Array, to: Vector3) -> Vector3:
	var nearest: Vector3 = points[0]
	for point: Vector3 in points:
		if point.distance_squared_to(to) < nearest.distance_squared_to(to):
			nearest = point
	return nearest


func _on_coin_collected(coin: Coin) -> void:
	coins.erase(coin)
	if state != State.PLAYING:
		return
	score += POINTS_FOR_A_COIN
	player.heal(HEALTH_FOR_A_COIN)
	player.arsenal.add_grenades(1.0)
	horde.knock_back_radius(coin.position, Combat.SHOCK_RADIUS, Combat.SHOCK_SPEED)
	combat.effects.show_pickup(coin.position)
	sounds.play(&"Coin")
	if coins.is_empty():
		finish(State.WON)
		horde.wipe_out()
	elif coins.size() % COINS_PER_WAVE == 0:
		waves.start()
		waves.start_next()
