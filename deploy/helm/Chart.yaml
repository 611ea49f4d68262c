apiVersion: v2
name: quire
description: Turns documents into pages and chunks that can be cited exactly
version: 0.1.0
appVersion: 0.1.0
