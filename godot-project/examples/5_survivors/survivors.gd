extends Node2D
## The hero fights ghouls, bats and archers on a map with no end. They drop gems, and each new level
## adds a weapon or makes one stronger.

const WAVE: Array[int] = [26, 4, 1]
const MOST_ENEMIES: int = 5000
const HERO_SPEED: float = 240.0
const HERO_RADIUS: float = 24.0
## The trees and the ground repeat after these numbers of pixels.
const TREE_PERIOD: float = 4000.0
const GROUND_PERIOD: float = 1280.0
const GEMS_FOR_FIRST_LEVEL: int = 15

var health: int = 100
var level: int = 1

var _gems: int = 0

@onready var _grid: NavGrid = $NavGrid
@onready var _horde: CrowdMultiMesh2D = $Horde
@onready var _hero: Node2D = $Hero
@onready var _weapons: SurvivorWeapons = $Hero/Weapons
@onready var _choices: Control = %Choices


func _ready() -> void:
	_center_map()
	for wave: int in 6:
		_send_wave()
	for button: Button in _choices.get_children():
		button.pressed.connect(_choose.bind(button))


func _physics_process(delta: float) -> void:
	var keys: Vector2 = Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	var motion: Vector2 = _horde.slide_motion(
		_hero.position, HERO_RADIUS, keys * HERO_SPEED * delta
	)
	if not _grid.is_solid(_grid.world_to_cell_2d(_hero.position + motion)):
		_hero.position += motion
	if _grid.world_to_cell_2d(_hero.position).distance_to(_grid.region.get_center()) > 8.0:
		_center_map()
	(%Status as Label).text = (
		"Level %d   ·   Health %d   ·   %d enemies" % [level, health, _horde.get_count()]
	)
	if health <= 0:
		get_tree().reload_current_scene.call_deferred()
	elif _gems >= _get_gems_needed():
		_offer_weapons()


func _get_gems_needed() -> int:
	return level * level * GEMS_FOR_FIRST_LEVEL


func _center_map() -> void:
	_grid.region.position = _grid.world_to_cell_2d(_hero.position) - _grid.region.size / 2
	($Ground as Node2D).position = _hero.position.snappedf(GROUND_PERIOD)
	for tree: Node2D in $Trees.get_children():
		tree.position += (_hero.position - tree.position).snappedf(TREE_PERIOD)
		# A tree's cell is only on layer 2, which lets bats and shots through.
		_grid.set_cell_layers(_grid.world_to_cell_2d(tree.position), 2)


func _send_wave() -> void:
	if _horde.get_count() < MOST_ENEMIES:
		var field: Rect2 = Rect2(_hero.position, Vector2.ZERO).grow(1600.0)
		for kind: int in WAVE.size():
			_horde.spawn_in_area(WAVE[kind] * level, field, 1100.0, kind)


func _offer_weapons() -> void:
	var names: Array[StringName] = _weapons.levels.keys()
	names.shuffle()
	for button: Button in _choices.get_children():
		var weapon: StringName = names[button.get_index()]
		button.set_meta(&"weapon", weapon)
		button.text = "%s\nlevel %d" % [weapon.capitalize(), _weapons.levels[weapon] + 1]
	_choices.show()
	(_choices.get_child(1) as Button).grab_focus()
	get_tree().paused = true


func _choose(button: Button) -> void:
	_weapons.upgrade(button.get_meta(&"weapon"))
	_gems -= _get_gems_needed()
	level += 1
	health = mini(health + 20, 100)
	_choices.hide()
	get_tree().paused = false


func _on_attacked(_target: Node, ids: PackedInt64Array) -> void:
	health -= ids.size()


func _on_died(_ids: PackedInt64Array, positions: PackedVector2Array) -> void:
	var still: PackedVector2Array = []
	still.resize(positions.size())
	($Gems as ProjectileMultiMesh2D).fire(positions, still)


func _on_gems_collected(_target: Node, ids: PackedInt64Array) -> void:
	_gems += ids.size()
