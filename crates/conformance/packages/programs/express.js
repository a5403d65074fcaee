const express = require('express');
const fs = require('node:fs');

fs.mkdirSync('public', { recursive: true });
fs.writeFileSync('public/menu.txt', 'Lemon and sugar');
fs.writeFileSync('public/large.bin', Buffer.alloc(5e6, 'pancake'));

const app = express();
app.use(express.json(), express.urlencoded());
app.use('/static', express.static('public'));
app.get('/pancakes/:id', (req, res) => res.json({ ...req.params, ...req.query, from: req.ip }));
app.post('/orders', async (req, res) => res.status(201).json({ name: req.body.name, count: req.body.count * 2 }));
app.get('/old', (req, res) => res.redirect('/pancakes/1'));
app.use((error, req, res, next) => res.status(error.status).send(error.type));
const server = app.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
