// Package demo fills a scratch world with a small project, its handoffs and scripted sessions.
package demo
