extends Node2D
## Raiders march on the keep. Towers shoot the leader, and guards go where they are sent.

const TOWER_COST: int = 50
const TOWER_RANGE: float = 330.0
const ENTRANCE: Rect2 = Rect2(0.0, 192.0, 500.0, 192.0)
const CAMP: Vector2 = Vector2(1580.0, 420.0)

var gold: int = 100
var lives: int = 20

var _wave: int = 0
var _beams: PackedVector2Array = []

@onready var _grid: NavGrid = $NavGrid
@onready var _raiders: CrowdMultiMesh2D = $Raiders
@onready var _guards: CrowdMultiMesh2D = $Guards
@onready var _towers: Node2D = $Towers
@onready var _overlay: Node2D = $Overlay


func _ready() -> void:
	_guards.order_move(_guards.spawn_in_area(24, Rect2(CAMP, Vector2.ZERO).grow(120.0)), CAMP)
	_send_wave()


func _process(_delta: float) -> void:
	(%Status as Label).text = "Wave %d   ·   Gold %d   ·   Lives %d" % [_wave, gold, lives]
	_overlay.queue_redraw()
	if lives <= 0:
		get_tree().reload_current_scene()


func _build_tower(pointer: Vector2) -> void:
	var cell: Vector2i = _grid.world_to_cell_2d(pointer)
	var place: Vector2 = _grid.cell_to_world_2d(cell)
	var is_taken: bool = _towers.get_children().any(
		func(it: Node2D) -> bool: return it.position == place
	)
	# Every cell outside the map counts as solid too.
	var is_grass: bool = _grid.is_solid(cell) and _grid.region.has_point(cell)
	if gold >= TOWER_COST and is_grass and not is_taken:
		gold -= TOWER_COST
		var tower: Node2D = _towers.get_child(0).duplicate()
		tower.position = place
		_towers.add_child(tower)


func _send_wave() -> void:
	_wave += 1
	var wave: PackedInt64Array = _raiders.spawn_in_area(60 * _wave, ENTRANCE)
	_raiders.order_move(wave, ($Keep as Node2D).position)


func _fire_towers() -> void:
	_beams.clear()
	for tower: Node2D in _towers.get_children():
		var leader: int = -1
		for id: int in _raiders.query_radius(tower.position, TOWER_RANGE):
			if (
				leader == -1
				or _raiders.get_agent_distance(id) < _raiders.get_agent_distance(leader)
			):
				leader = id
		if leader != -1:
			var at: Vector2 = _raiders.get_agent_position(leader)
			_beams.append_array([tower.position + Vector2(0.0, -86.0), at])
			_raiders.damage_radius(at, 30.0, 2.0)


func _on_raiders_arrived(ids: PackedInt64Array) -> void:
	lives -= ids.size()
	for id: int in ids:
		_raiders.despawn(id)


func _on_raiders_died(ids: PackedInt64Array, _positions: PackedVector2Array) -> void:
	gold += ids.size()


func _draw_overlay() -> void:
	var volleys: Timer = $Volleys
	if _beams:
		_overlay.draw_multiline(
			_beams, Color(0.5, 0.9, 1.0, volleys.time_left / volleys.wait_time), 8.0
		)
