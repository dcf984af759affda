extends TestCase
