"""Testing the tests: would these cases notice a model that does not keep a rule?"""
