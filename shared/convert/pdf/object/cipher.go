package object

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/md5"
	"crypto/rc4"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"slices"
)

// standardCipher opens the many PDFs that are encrypted with an empty password, which any viewer
// shows without asking. The algorithms are those of ISO 32000-2, section 7.6.
type standardCipher struct {
	key   []byte
	isAES bool
}

const passwordPadding = "\x28\xBF\x4E\x5E\x4E\x75\x8A\x41\x64\x00\x4E\x56\xFF\xFA\x01\x08" +
	"\x2E\x2E\x00\xB6\xD0\x68\x3E\x80\x2F\x0C\xA9\xFE\x64\x53\x69\x7A"

func (f *File) unlock() {
	settings := f.Dict(f.Trailer.Get("Encrypt"))
	if settings == nil {
		return
	}
	streamFilter := f.Dict(f.Dict(settings.Get("CF")).Get(f.Name(settings.Get("StmF"))))
	method := f.Name(streamFilter.Get("CFM"))
	key := f.legacyKey(settings)
	if method == "AESV3" {
		key = f.aes256Key(settings)
	}
	if key == nil {
		f.Fail(ErrEncrypted)
		return
	}
	f.cipher = &standardCipher{key: key, isAES: method == "AESV2" || method == "AESV3"}
}

// legacyKey is the key of revisions 2 to 4, or nil if the password is not empty.
func (f *File) legacyKey(settings *Dict) []byte {
	revision, length := f.Number(settings.Get("R")), 5
	if revision == 3 {
		length = min(max(int(f.Number(settings.Get("Length")))/8, length), md5.Size)
	} else if revision > 3 {
		length = md5.Size
	}
	var fileID string
	if ids := f.Array(f.Trailer.Get("ID")); len(ids) > 0 {
		fileID = f.Bytes(ids[0])
	}
	seed := []byte(passwordPadding + f.Bytes(settings.Get("O")))
	seed = binary.LittleEndian.AppendUint32(seed, uint32(int64(f.Number(settings.Get("P")))))
	seed = append(seed, fileID...)
	if revision > 3 && settings.Get("EncryptMetadata") == Keyword("false") {
		seed = append(seed, 0xFF, 0xFF, 0xFF, 0xFF)
	}
	digest := md5.Sum(seed)
	proof, rounds := []byte(passwordPadding), 1
	if revision > 2 {
		for range 50 {
			digest = md5.Sum(digest[:length])
		}
		hashed := md5.Sum([]byte(passwordPadding + fileID))
		proof, rounds = hashed[:], 20
	}
	for round := range rounds {
		roundKey := slices.Clone(digest[:length])
		for i := range roundKey {
			roundKey[i] ^= byte(round)
		}
		proof = applyRC4(roundKey, proof)
	}
	if !bytes.HasPrefix([]byte(f.Bytes(settings.Get("U"))), proof) {
		return nil
	}
	return digest[:length]
}

// aes256Key is the key of revisions 5 and 6, or nil if the password is not empty.
func (f *File) aes256Key(settings *Dict) []byte {
	user, wrapped := []byte(f.Bytes(settings.Get("U"))), []byte(f.Bytes(settings.Get("UE")))
	if len(user) < 48 || len(wrapped) != 32 {
		return nil
	}
	proof, proofSalt, keySalt := user[:32], user[32:40], user[40:48]
	isHardened := f.Number(settings.Get("R")) > 5
	if !bytes.Equal(hashSalt(proofSalt, isHardened), proof) {
		return nil
	}
	return applyCBC(cipher.NewCBCDecrypter, hashSalt(keySalt, isHardened), make([]byte, aes.BlockSize), wrapped)
}

func hashSalt(salt []byte, isHardened bool) []byte {
	first := sha256.Sum256(salt)
	key := first[:]
	for round := 1; isHardened; round++ {
		mixed := applyCBC(cipher.NewCBCEncrypter, key[:16], key[16:32], bytes.Repeat(key, 64))
		sum := 0
		for _, c := range mixed[:16] {
			sum += int(c)
		}
		hash := sha256.New()
		switch sum % 3 {
		case 1:
			hash = sha512.New384()
		case 2:
			hash = sha512.New()
		}
		hash.Write(mixed)
		key = hash.Sum(nil)
		if round >= 64 && int(mixed[len(mixed)-1]) <= round-32 {
			break
		}
	}
	return key[:32]
}

func (c *standardCipher) decrypt(id objectID, data []byte) []byte {
	key := c.key
	if len(key) <= md5.Size {
		seed := append(slices.Clone(key), byte(id.number), byte(id.number>>8), byte(id.number>>16),
			byte(id.generation), byte(id.generation>>8))
		if c.isAES {
			seed = append(seed, "sAlT"...)
		}
		digest := md5.Sum(seed)
		key = digest[:min(len(key)+5, md5.Size)]
	}
	if !c.isAES {
		return applyRC4(key, data)
	}
	if len(data) < 2*aes.BlockSize {
		return nil
	}
	plain := applyCBC(cipher.NewCBCDecrypter, key, data[:aes.BlockSize], data[aes.BlockSize:len(data)/aes.BlockSize*aes.BlockSize])
	padding := min(int(plain[len(plain)-1]), aes.BlockSize)
	return plain[:len(plain)-padding]
}

func applyRC4(key, data []byte) []byte {
	out := make([]byte, len(data))
	if stream, err := rc4.NewCipher(key); err == nil {
		stream.XORKeyStream(out, data)
	}
	return out
}

func applyCBC(mode func(cipher.Block, []byte) cipher.BlockMode, key, iv, data []byte) []byte {
	out := make([]byte, len(data))
	if block, err := aes.NewCipher(key); err == nil {
		mode(block, iv).CryptBlocks(out, data)
	}
	return out
}
